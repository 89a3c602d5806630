"""An Erebus controller that reads the whole lidar and three cameras in each step."""

from controller import Robot

robot = Robot()
wheels = [robot.getDevice(f"wheel{n} motor") for n in (1, 2)]
for wheel in wheels:
    wheel.setPosition(float("inf"))
lidar, *cameras = map(robot.getDevice, ("lidar", "camera0", "camera1", "camera2"))
for sensor in (lidar, *cameras):
    sensor.enable(32)
while robot.step(32) != -1:
    images = [camera.getImage() for camera in cameras]
    ahead = lidar.getRangeImage()[2 * 512 + 176 : 2 * 512 + 336]
    wheels[0].setVelocity(6.28)
    wheels[1].setVelocity(-6.28 if min(ahead) < 0.05 else 6.0)
