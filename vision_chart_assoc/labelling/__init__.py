"""Labels for a recording, made by following the marks that the chart confirms."""
