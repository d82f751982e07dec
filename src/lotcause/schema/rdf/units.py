"""QUDT's names for the units that plant.toml most often gives.

Letter case counts, since `mPa` is not `MPa`. Any other unit is exported as text alone.
"""

QUDT_UNITS = {
    **dict.fromkeys(("°C", "℃", "degC"), "DEG_C"),
    **dict.fromkeys(("°F", "degF"), "DEG_F"),
    **dict.fromkeys(("\N{MICRO SIGN}m", "\N{GREEK SMALL LETTER MU}m", "um"), "MicroM"),
    **dict.fromkeys(("L", "l"), "L"),
    **dict.fromkeys(("mL", "ml"), "MilliL"),
    **dict.fromkeys(("L/min", "l/min"), "L-PER-MIN"),
    **dict.fromkeys(("m³", "m3"), "M3"),
    **dict.fromkeys(("m³/h", "m3/h"), "M3-PER-HR"),
    **dict.fromkeys(("kg/m³", "kg/m3"), "KiloGM-PER-M3"),
    **{"K": "K", "mm": "MilliM", "cm": "CentiM", "m": "M", "km": "KiloM"},
    **{"mg": "MilliGM", "g": "GM", "kg": "KiloGM", "t": "TONNE"},
    **{"ms": "MilliSEC", "s": "SEC", "min": "MIN", "h": "HR"},
    **{"N": "N", "kN": "KiloN", "MN": "MegaN", "Nm": "N-M", "kNm": "KiloN-M"},
    **{"Pa": "PA", "kPa": "KiloPA", "MPa": "MegaPA", "mbar": "MilliBAR", "bar": "BAR"},
    **{"psi": "PSI", "mm/s": "MilliM-PER-SEC", "m/s": "M-PER-SEC", "m/min": "M-PER-MIN"},
    **{"rpm": "REV-PER-MIN", "Hz": "HZ", "kg/h": "KiloGM-PER-HR", "%": "PERCENT", "ppm": "PPM"},
    **{"mA": "MilliA", "A": "A", "V": "V", "kV": "KiloV", "W": "W", "kW": "KiloW"},
}
