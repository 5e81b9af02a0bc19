"""The Patients page: the list, and one patient's page with its tabs."""
