"""The views of the Rule Conflicts widget."""
