"""The learned evaluation and the searches behind `expert` and `master`."""
