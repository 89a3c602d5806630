"""The learner behind `botyard train`."""
