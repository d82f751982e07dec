from lotcause.kg.observations import read_as_stored


def test_a_value_outside_its_valid_range_is_a_blank_even_if_stored_already(history):
    text = "lot,heat\n1,-9999\n2,0\n3,1500"
    kiln = history().ingest(text).ingest("lot,heat\n4,1501", valid={"heat": [0, 1500]})
    assert kiln.values.heat.dropna().to_dict() == {"2": 0, "3": 1500}
    assert '"heat" is outside 0 to 1500, and so blank, for 2 batches: "1", "4"' in kiln.notes
    assert kiln.ingest(text).update.is_empty


def test_capping_is_among_like_batches_and_leaves_what_is_stored(history):
    rows = [f"a{n},A,{10 + n % 4 // 2 * 2}" for n in range(40)] + ["wild,A,500", "rare,B,900"]
    kiln = history(conditions="grade", cap="heat").ingest("\n".join(["lot,grade,heat", *rows]))
    capped = read_as_stored(kiln.graph, kiln.table.plant).capped().values.heat
    assert capped[capped != kiln.values.heat].to_dict() == {"wild": 12 + 3 * 2}
    assert kiln.ingest("lot,heat\na0,10").values.heat["wild"] == 500
