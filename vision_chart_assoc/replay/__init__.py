"""Running a recording through the pipeline, and reporting on it."""
