"""From a warehouse extract to the tidy tables that the engine takes."""
