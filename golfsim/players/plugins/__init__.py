"""A user's code: importing it, identifying it and sending it elsewhere."""
