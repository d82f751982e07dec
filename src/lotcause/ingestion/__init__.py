"""From files to a BatchTable. Nothing here touches the store."""
