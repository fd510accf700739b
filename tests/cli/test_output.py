from mifs_cli.output import print_table


def test_a_narrow_terminal_gets_two_tables_and_no_broken_cell(monkeypatch, capsys):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("COLUMNS", "40")
    row = {"Feature": "momentum_252"} | {f"Figure{n}": -0.002 for n in range(5)}

    print_table([row])

    printed = capsys.readouterr().out
    assert (printed.count("momentum_252"), printed.count("-0.0020")) == (2, 5)
