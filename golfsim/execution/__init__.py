"""Playing what a run lacks, on threads or a cluster."""
