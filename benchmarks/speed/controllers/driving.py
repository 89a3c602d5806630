"""An Erebus controller that drives by its eight distance sensors."""

from controller import Robot

robot = Robot()
wheels = [robot.getDevice(f"wheel{n} motor") for n in (1, 2)]
for wheel in wheels:
    wheel.setPosition(float("inf"))
sensors = [robot.getDevice(f"ps{n}") for n in range(8)]
for sensor in sensors:
    sensor.enable(32)
while robot.step(32) != -1:
    seen = [sensor.getValue() for sensor in sensors]
    wheels[0].setVelocity(6.28)
    wheels[1].setVelocity(-6.28 if min(seen[:2] + seen[6:]) < 0.06 else 6.0)
