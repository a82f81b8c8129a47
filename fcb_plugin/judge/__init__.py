"""From raw runs to verdicts and figures. Pure."""
