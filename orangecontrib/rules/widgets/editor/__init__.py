"""The parts of the Rule Editor: its text area, completion, margins and live counts."""
