"""The Jasmine III swarm: small robots that sense and talk by infrared."""
