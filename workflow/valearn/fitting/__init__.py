"""The fitting engine that every task shares: declaration -> formulas -> machine code -> optimum."""
