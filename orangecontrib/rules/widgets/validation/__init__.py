"""Rule Validation's plots and pages."""
