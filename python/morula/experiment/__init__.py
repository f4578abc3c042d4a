"""An experiment's embryos: running many, and analysing and reporting on one or several."""
