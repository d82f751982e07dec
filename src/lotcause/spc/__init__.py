"""Control charts, capability and gauge checks."""
