"""AIS sentences, as a receiver gives them."""

from pyais.encode import encode_dict


def report(**fields):
    fields = {"type": 21, "mmsi": 992110001, "aid_type": 25, "name": "FAIRWAY 2", "lat": 54.5, "lon": 10.25, **fields}
    return "\n".join(encode_dict(fields, talker_id="AI", sentence_type="VDM"))
