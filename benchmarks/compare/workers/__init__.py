"""Each contestant's programs. A worker is a process that runs one contestant's on request."""
