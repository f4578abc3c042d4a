"""The pages of one embryo and of a cohort."""
