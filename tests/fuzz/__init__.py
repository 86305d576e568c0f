"""A seeded fuzz of every op's arguments. Any exception is an answer; a crash or a hang is a fault."""
