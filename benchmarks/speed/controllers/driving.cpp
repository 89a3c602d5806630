// driving.py, in C++.
#include <algorithm>
#include <webots/Robot.hpp>
int main() {
  webots::Robot robot;
  webots::Motor *wheels[] = {robot.getMotor("wheel1 motor"), robot.getMotor("wheel2 motor")};
  for (auto wheel : wheels) wheel->setPosition(INFINITY);
  webots::DistanceSensor *sensors[8];
  for (int n = 0; n < 8; n++) {
    sensors[n] = robot.getDistanceSensor("ps" + std::to_string(n));
    sensors[n]->enable(32);
  }
  while (robot.step(32) != -1) {
    double seen[8];
    for (int n = 0; n < 8; n++) seen[n] = sensors[n]->getValue();
    wheels[0]->setVelocity(6.28);
    wheels[1]->setVelocity(std::min({seen[0], seen[1], seen[6], seen[7]}) < 0.06 ? -6.28 : 6.0);
  }
}
