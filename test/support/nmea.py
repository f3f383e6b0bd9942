"""NMEA 0183 logs of a boat that sails west from 43 N, 69.5 W."""

import datetime
from functools import reduce
from operator import xor

START_S = 1_782_914_400
"""2026-07-01T14:00:00Z."""


def checked(body):
    return f"${body}*{reduce(xor, body.encode()):02X}"


def utc(time_s, layout):
    return datetime.datetime.fromtimestamp(time_s, datetime.timezone.utc).strftime(layout)


def clock(time_s):
    return utc(time_s, "%H%M%S.%f")[:-4]


def place(time_s):
    return f"4300.0000,N,069{30 + (time_s - START_S) % 3000 * 0.003:07.4f},W"


def rmc(time_s, talker="GP", status="A", tail="A", date=None):
    return f"{talker}RMC,{clock(time_s)},{status},{place(time_s)},7.8,270.0,{date or utc(time_s, '%d%m%y')},,,{tail}"


def gga(time_s, talker="GP", quality=1):
    return f"{talker}GGA,{clock(time_s)},{place(time_s)},{quality},09,0.9,2.0,M,,M,,"


def zda(time_s):
    return f"GPZDA,{clock(time_s)},{utc(time_s, '%d,%m,%Y')},00,00"


def write_log(folder, bodies):
    (folder / "log.nmea").write_text("".join(f"{checked(body)}\r\n" for body in bodies))
    return folder / "log.nmea"


def each_second(folder, bodies_at, seconds=6, start_s=START_S):
    return write_log(folder, [body for second in range(seconds) for body in bodies_at(start_s + second)])
