"""What rules are fitted by. The solver, the forecasts and the reference see only a `Loss`."""
