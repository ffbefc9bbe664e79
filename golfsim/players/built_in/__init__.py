"""The players that come with golfsim, written with the same decorators as a user's."""
