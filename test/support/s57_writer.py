"""Just enough of ISO 8211 and S-57 to make small cells, and updates to them."""

import struct

_FIELDS = {
    "DSID": (
        "RCNM!RCID!EXPP!INTU!DSNM!EDTN!UPDN!UADT!ISDT!STED!PRSP!PSDN!PRED!PROF!AGEN!COMT",
        "(b11,b14,2b11,3A,2A(8),R(4),b11,2A,b11,b12,A)",
    ),
    "DSSI": ("DSTR!AALL!NALL!NOMR!NOCR!NOGR!NOLR!NOIN!NOCN!NOED!NOFA", "(3b11,8b14)"),
    "DSPM": ("RCNM!RCID!HDAT!VDAT!SDAT!CSCL!DUNI!HUNI!PUNI!COUN!COMF!SOMF!COMT", "(b11,b14,3b11,b14,4b11,2b14,A)"),
    "VRID": ("RCNM!RCID!RVER!RUIN", "(b11,b14,b12,b11)"),
    "SGCC": ("CCUI!CCIX!CCNC", "(b11,2b12)"),
    "SG2D": ("*YCOO!XCOO", "(2b24)"),
    "FRID": ("RCNM!RCID!PRIM!GRUP!OBJL!RVER!RUIN", "(b11,b14,2b11,2b12,b11)"),
    "FOID": ("AGEN!FIDN!FIDS", "(b12,b14,b12)"),
    "ATTF": ("*ATTL!ATVL", "(b12,A)"),
    "FFPT": ("*LNAM!RIND!COMT", "(B(64),b11,A)"),
    "FSPT": ("*NAME!ORNT!USAG!MASK", "(B(40),3b11)"),
}
_ATTRIBUTES = {"BCNSHP": 2, "BOYSHP": 4, "CATMOR": 40, "COLOUR": 75, "OBJNAM": 116, "PEREND": 118, "PERSTA": 119}
BEACON, BUOY, DAYMARK, MOORING, INLAND_BEACON = 7, 17, 39, 84, 17028


def cell(features, scale=20_000, edition=1, reissued_at=0):
    """A feature is a number, an object class, latitude, longitude and attributes. `fitted` is another's number."""
    units = struct.pack("<BI3BI4B2I", 20, 1, 2, 16, 12, scale, 1, 1, 1, 1, 10**7, 10) + b"\x1f"
    counts = struct.pack("<3B8I", 2, 0, 0, 0, 0, len(features), 0, len(features), 0, 0, 0)
    records = [[("DSID", _identity(0, edition, reissued_at)), ("DSSI", counts)], [("DSPM", units)]]
    records += [
        [("VRID", struct.pack("<BIHB", 110, number, 1, 1)), _point(lat, lon)] for number, _, lat, lon, _ in features
    ]
    for number, object_class, _, _, attributes in features:
        record = [("FRID", struct.pack("<BI2B2HB", 100, number, 1, 2, object_class, 1, 1)), ("FOID", _name(number))]
        known = [(code, attributes[name]) for name, code in _ATTRIBUTES.items() if name in attributes]
        record += [
            ("ATTF", b"".join(struct.pack("<H", code) + text.encode() + b"\x1f" for code, text in known))
        ] * bool(known)
        record += [("FFPT", _name(attributes["fitted"]) + b"\x02\x1f")] if "fitted" in attributes else []
        records.append([*record, ("FSPT", struct.pack("<BI3B", 110, number, 255, 255, 255))])
    return _file(records)


def update(serial, number, lat, lon, edition=1, reissued_at=0):
    """Moves one feature, as every earlier update since the re-issue must have done too."""
    move = [
        ("VRID", struct.pack("<BIHB", 110, number, serial - reissued_at + 1, 3)),
        ("SGCC", struct.pack("<B2H", 3, 1, 1)),
        _point(lat, lon),
    ]
    return _file([[("DSID", _identity(serial, edition, serial))], move])


def _name(number):
    return struct.pack("<HIH", 550, number, 1)


def _point(lat, lon):
    return "SG2D", struct.pack("<2i", round(lat * 1e7), round(lon * 1e7))


def _identity(serial, edition, last_update):
    text = f"TEST.{serial:03}\x1f{edition}\x1f{last_update}\x1f202601012026010103.1\x01\x1f2.0\x1f\x01".encode()
    return struct.pack("<BI2B", 10, 1, 1 + bool(serial), 5) + text + struct.pack("<H", 550) + b"\x1f"


def _file(records):
    described = [("0000", b"0000;&   \x1f0001DSID"), ("0001", b"0500;&   Record\x1f\x1f(b12)")]
    for tag, (labels, formats) in _FIELDS.items():
        described.append((tag, f"{2 if labels[0] == '*' else 1}600;&   {tag}\x1f{labels}\x1f{formats}".encode()))
    data = (
        _record([("0001", struct.pack("<H", index + 1)), *fields], " D     ", "   ")
        for index, fields in enumerate(records)
    )
    return _record(described, "3LE1 09", " ! ") + b"".join(data)


def _record(fields, kind, characters):
    directory, area = "", b""
    for tag, content in fields:
        directory += f"{tag}{len(content) + 1:04}{len(area):05}"
        area += content + b"\x1e"
    start = 24 + len(directory) + 1
    return f"{start + len(area):05}{kind}{start:05}{characters}4504{directory}\x1e".encode() + area
