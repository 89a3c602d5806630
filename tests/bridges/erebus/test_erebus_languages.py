"""C++ controllers, and scripts under an interpreter that has nothing of ours."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import venv

import psutil
import pytest
from programs import is_alive, require, until

from botyard.bridges.erebus.cpp.build import INCLUDE
from botyard.bridges.erebus.play import run_controller
from botyard.bridges.erebus.programs import prepare
from botyard.cli import main
from botyard.errors import BotyardError

pytestmark = pytest.mark.xdist_group("erebus-languages")
HAS_BACKTRACES = sys.platform == "linux"
CELL = "time: 30\n+-H-+\n| @ |\n+---+\n"
UPRIGHT = {"rx": -0.5858, "ry": 0.5858, "rz": 0.5858, "a": 2.09}
AXLE = {"rx": 0, "ry": -1, "rz": 0, "a": 1.57}
#: Each class's device on the probe's robot, and the component that gives it.
DEVICES = {
    "Motor": ("left motor", None),
    "PositionSensor": ("left sensor", None),
    "DistanceSensor": ("ir", "Distance Sensor"),
    "Camera": ("eye", "Camera"),
    "Lidar": ("lidar", "Lidar"),
    "GPS": ("gps", "GPS"),
    "Gyro": ("gyro", "Gyro"),
    "InertialUnit": ("imu", "InertialUnit"),
    "Accelerometer": ("accelerometer", "Accelerometer"),
    "Emitter": ("emitter", None),
    "Receiver": ("receiver", None),
    "LED": ("led8", None),
}
#: Calls that read the same in both languages. After `?` each is printed, or its first n with `:n`.
PROBE = """
    Motor.setPosition(2.5) Motor.setVelocity(10) Motor.setAcceleration(20)
    Motor.setControlPID(9,0,0)
    PositionSensor.enable(16) DistanceSensor.enable(32) Camera.enable(32) Lidar.enable(32)
    GPS.enable(16) Gyro.enable(16) InertialUnit.enable(16) Accelerometer.enable(16)
    Receiver.enable(16) Lidar.enablePointCloud() LED.set(1) Camera.setFov(1.2) Camera.setExposure(2)
    Robot.batterySensorEnable(16) Emitter.send("G",1) Emitter.setRange(3)
    {readings} {readings} Robot.stepBegin(32) ?Robot.getTime() ?GPS.getValues():3 Robot.stepEnd()
    ?Robot.getTime() ?GPS.getValues():3 GPS.disable() ?GPS.getSamplingPeriod() {readings}
    ?Motor.getVelocity() ?Motor.getTargetPosition() ?Motor.getAcceleration() ?Motor.getMaxVelocity()
    ?Motor.getMaxTorque() ?Motor.getMultiplier() ?Motor.getType() ?Motor.getNodeType() ?LED.get()
    ?DistanceSensor.getMaxValue() ?DistanceSensor.getAperture() ?DistanceSensor.getType()
    ?DistanceSensor.getLookupTable():6 ?Camera.getWidth() ?Camera.getHeight() ?Camera.getFov()
    ?Camera.getNear() ?Camera.saveImage("seen.png",90) ?Camera.saveImage("seen.doc",90)
    ?Lidar.getNumberOfPoints() ?Lidar.getMaxRange() ?Lidar.getVerticalFov() ?Lidar.getFrequency()
    ?Lidar.getPointCloud()[1200].y ?Lidar.getLayerPointCloud(2)[7].time ?Emitter.getRange()
    ?Emitter.getChannel() ?Receiver.getDataSize() ?Receiver.getSignalStrength()
    ?Receiver.getEmitterDirection():3 Receiver.nextPacket() ?Receiver.getQueueLength()
    ?Robot.getBasicTimeStep() ?Robot.getNumberOfDevices() ?Robot.batterySensorGetValue()
    Motor.setVelocity(0) Robot.step(2000)
    Emitter.send("\\372\\377\\377\\377\\365\\377\\377\\377H",9)
    Emitter.send("E",1) ?Robot.step(64)
""".format(
    readings="""Robot.step(48) ?Robot.getTime()
    ?PositionSensor.getValue() ?DistanceSensor.getValue()
    ?Camera.getImage():10240 ?Lidar.getRangeImage():2048 ?Lidar.getLayerRangeImage(3):512
    ?GPS.getValues():3 ?GPS.getSpeedVector():3 ?GPS.getSpeed() ?Gyro.getValues():3
    ?InertialUnit.getRollPitchYaw():3 ?InertialUnit.getQuaternion():4 ?Accelerometer.getValues():3
    ?Receiver.getQueueLength()"""
)
#: Earns 15 points, starts a process that would outlive it, and then ends as `ENDING` says.
OPENING = r"""
#include <webots/Robot.hpp>
#include <unistd.h>
#include <csignal>
#include <fstream>
#include <stdexcept>
#include "my words.hpp"
int points();

int main() {
  webots::Robot robot;
  const double *place = robot.getGPS("gps")->getValues();
  robot.getGPS("gps")->enable(16);
  robot.step(1056);
  struct __attribute__((packed)) { int x, z; char type; } report = {-6, -11, 'H'};
  robot.getEmitter("emitter")->send(&report, sizeof report);
  robot.step(32);
  const int helper = fork();
  if (!helper) return sleep(100);
  std::ofstream("pids") << getpid() << " " << helper;
  robot.getSpeaker("speaker")->speak("hello", 1);
  printf("%s %d at %.2f, %s\n", WORDS, points(), place[0], robot.getCamera("gps") ? "?" : "none");
  const std::string ending = std::getenv("ENDING");
  if (ending == "segfault") std::raise(SIGSEGV);
  if (ending == "throw") throw std::runtime_error("lost");
  if (ending == "hang") sleep(100);
  robot.getEmitter("emitter")->send("E", 1);
}
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with an awkward name and a world. Builds are kept beside it, unoptimised."""
    require("c++")
    folder = tmp_path_factory.mktemp("erebus") / "our team's #1 $work"
    folder.mkdir()
    (folder / "cell.txt").write_text(CELL)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(folder.parent))
        patch.setenv("CXXFLAGS", "-O0 -Wall -Wextra -Werror")
        yield folder


@pytest.fixture(scope="module")
def bare_python(home):
    """The oldest Python that is supported, which CI supplies, or else this one with no packages."""
    if os.getenv("BOTYARD_REQUIRE_PROGRAMS") or os.getenv("BOTYARD_OLD_PYTHON"):
        return os.environ["BOTYARD_OLD_PYTHON"]
    venv.create(home / "venv", symlinks=True)
    return home / "venv" / "bin" / "python"


@pytest.fixture(scope="module")
def sources(home):
    (home / "code" / "more parts").mkdir(parents=True)
    (home / "code" / "main.cpp").write_text(OPENING)
    (home / "code" / "my words.hpp").write_text('#define WORDS "points"\n')
    (home / "code" / "more parts" / "points.cc").write_text("int points() { return 15; }\n")
    return home / "code"


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["erebus", *map(str, arguments)])
    return stop.value.code, *capsys.readouterr()


def twins():
    """Write the probe in Python and in C++."""
    python = ["from controller import Robot", "theRobot = Robot()"]
    cpp = [f"#include <webots/{header.name}>" for header in sorted(INCLUDE.glob("webots/*.hpp"))]
    cpp += ["using namespace webots;", "int main() {", "Robot *theRobot = new Robot();"]
    for kind, (name, _) in DEVICES.items():
        python.append(f"the{kind} = theRobot.getDevice({name!r})")
        cpp.append(f'{kind} *the{kind} = theRobot->get{kind}("{name}");')
    for word in PROBE.split():
        is_shown, kind, call, count = re.fullmatch(r"(\??)(\w+)\.(.*?)(?::(\d+))?", word).groups()
        ours, theirs = f"the{kind}.{call}".replace('send("', 'send(b"'), f"the{kind}->{call}"
        if not is_shown:
            python.append(ours)
            cpp.append(f"{theirs};")
            continue
        python.append(f"print('=', *('%.17g' % x for x in {ours if count else f'[{ours}]'}))")
        item = f"{theirs}[i]" if count else theirs
        loop = f'for (int i = 0; i < {count or 1}; ++i) printf(" %.17g", double({item}));'
        cpp.append(f'printf("="); {loop} puts("");')
    cpp.append("return theMotor->getNodeType() != Node::ROTATIONAL_MOTOR || ")
    cpp.append("  theMotor->getPositionSensor() != thePositionSensor; }")
    return "\n".join(python), "\n".join(cpp)


def test_a_probe_reads_and_scores_the_same_in_every_language(home, bare_python, capsys):
    parts = [(kind, name, 0, UPRIGHT) for name, kind in DEVICES.values() if kind]
    parts += [("Wheel", "left", -260, AXLE), ("Wheel", "right", 260, AXLE)]
    robot = {
        name: {"name": kind, "customName": name, "x": x, "y": 15, "z": 0, **turn}
        for kind, name, x, turn in parts
    }
    (home / "robot.json").write_text(json.dumps(robot))
    for name, text in zip(("probe.py", "probe.cpp"), twins()):
        (home / name).write_text(text)
    outcomes = []
    for name, python in [("probe.py", None), ("probe.py", bare_python), ("probe.cpp", None)]:
        (result,) = run_controller(
            home / name, home / "cell.txt", robot=home / "robot.json", python=python
        )
        printed = capsys.readouterr().err
        assert (result.ending, result.score, result.message) == ("exited", 16.5, ""), printed
        outcomes.append((re.findall("^=.*", printed, re.M), (home / "seen.png").read_bytes()))
        (home / "seen.png").unlink()
    assert outcomes[0] == outcomes[1] == outcomes[2]
    assert len(outcomes[0][0]) == PROBE.count("?")
    assert len(set(outcomes[0][0])) > 40


@pytest.mark.parametrize(
    ("ending", "status", "name", "score", "message"),
    [
        ("return", 0, "exited", 16.5, ""),
        ("segfault", 1, "crashed", 15, "died of signal 11"),
        ("throw", 1, "crashed", 15, "died of signal 6"),
        ("hang", 1, "hung", 15, "stopped calling step()"),
    ],
)
def test_a_folder_of_cpp_plays_and_any_ending_keeps_its_score_and_leaves_no_process(
    home, sources, capsys, monkeypatch, ending, status, name, score, message
):
    monkeypatch.setenv("ENDING", ending)
    options = "--world", home / "cell.txt", "--json", "--timeout", 2 if name == "hung" else 60
    code, out, err = command(capsys, "run", sources, *options)
    result = json.loads(out)
    assert (code, result["ending"], result["score"]) == (status, name, score)
    assert message in result["message"]
    assert "points 15 at -0.06, none\n" in err
    assert ("Backtrace" in err) == (name == "crashed" and HAS_BACKTRACES)
    if "Backtrace" in err:
        line = OPENING[: OPENING.index(f'"{ending}"')].count("\n") + 1
        assert result["message"].endswith(f" at main.cpp:{line}")
        assert f"  main.cpp:{line} in main\n" in err
    pids = set(map(int, (sources / "pids").read_text().split()))
    until(lambda: not any(p.pid in pids and is_alive(p) for p in psutil.process_iter()))


def test_only_what_has_changed_is_rebuilt(home, capsys):
    (folder := home / "small").mkdir()
    (folder / "main.cpp").write_text("int answer(); int main() { return answer(); }")
    (folder / "answer.cpp").write_text('#include "the #1.h"\nint answer() { return ANSWER; }')
    seen = []
    for answer in (3, 3, 4):
        (folder / "the #1.h").write_text(f"#define ANSWER {answer}\n")
        status = subprocess.run(prepare(folder).command).returncode
        seen.append((status, sorted(re.findall("compiling (.*)", capsys.readouterr().err))))
    assert seen == [(3, ["answer.cpp", "main.cpp"]), (3, []), (4, ["answer.cpp"])]
    with pytest.raises(BotyardError, match="did not link; if it has other sources, give their"):
        prepare(folder / "main.cpp")


def test_a_program_built_with_our_flags_is_played(home, capsys):
    (home / "own.cpp").write_text(
        "#include <webots/Robot.hpp>\nusing namespace std; using namespace webots;\n"
        "int map, link, pause; struct Node {};\n"  # names that our headers must leave free
        "int main() { Node node; Robot robot; while (robot.step(1600) != -1); }"
    )
    flags = shlex.split(command(capsys, "flags")[1])
    subprocess.run(["c++", "-std=c++11", *flags, "own.cpp", "-o", "own"], cwd=home, check=True)
    (result,) = run_controller(home / "own", home / "cell.txt")
    assert (result.ending, result.game_seconds) == ("time-up", 30)
    alone = subprocess.run([home / "own"], capture_output=True, text=True)
    assert "start this program with `botyard erebus run`" in alone.stderr


def test_opencv_is_found_for_cpp_that_includes_it(home, monkeypatch):
    require("pkg-config")
    (folder := home.parent / "vision" / "opencv2").mkdir(parents=True)
    (folder / "core.hpp").write_text("const int kVersion = 4;")
    (folder / "opencv4.pc").write_text(
        f"Name: OpenCV\nDescription: A stand-in\nVersion: 4\nCflags: -I{folder.parent}\n"
    )
    monkeypatch.setenv("PKG_CONFIG_PATH", str(folder))
    (home / "sees.cpp").write_text("#include <opencv2/core.hpp>\nint main() { return kVersion; }")
    assert subprocess.run(prepare(home / "sees.cpp").command).returncode == 4


def test_a_compile_error_shows_the_compilers_message(home, capsys):
    (home / "bad.cpp").write_text("int main() {\n  return speeed;\n}\n")
    status, out, err = command(capsys, "run", home / "bad.cpp", "--world", "starter", "--json")
    assert (status, out) == (2, "")
    assert re.search(r"bad\.cpp:2:\d+: error: .*speeed", err)
    assert err.endswith("bad.cpp did not compile\n")


@pytest.mark.parametrize(
    ("variable", "message"),
    [("CXX", "compiler nowhere, which CXX names, is not"), ("PATH", r"install one of c\+\+, g")],
)
def test_a_missing_compiler_is_named(sources, monkeypatch, variable, message):
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setenv(variable, "nowhere")
    with pytest.raises(BotyardError, match=message):
        prepare(sources)


def test_what_cannot_be_run_is_named(home, sources):
    (home / "empty").mkdir()
    (home / "any.py").touch()
    for controller, python, message in [
        (home / "empty", None, r"holds no C\+\+ source"),
        (sources / "my words.hpp", None, "is a header"),
        (sources, sys.executable, "--python is for Python scripts"),
        (home / "any.py", require("true"), r"is not Python 3\.9 or later"),
    ]:
        with pytest.raises(BotyardError, match=message):
            prepare(controller, python)


def test_a_bare_python_needs_nothing_of_ours_and_shows_its_own_traceback(home, bare_python, capsys):
    (folder := home / "bare").mkdir()
    (folder / "struct.py").write_text("WORD = 'theirs'")
    (folder / "team.py").write_text(
        "import struct, sys\nfrom controller import Robot\nRobot().step(320)\n"
        "print(struct.WORD, {'botyard', 'numpy', 'numba'} & set(sys.modules))\n1 / 0"
    )
    (result,) = run_controller(folder / "team.py", home / "cell.txt", python=bare_python)
    assert (result.ending, result.game_seconds) == ("crashed", pytest.approx(0.32, abs=0.02))
    assert result.message == "the controller crashed: ZeroDivisionError: division by zero"
    err = capsys.readouterr().err
    assert "theirs set()\n" in err
    assert f'last):\n  File "{folder / "team.py"}", line 5' in err


WAITS = """
#include <webots/Robot.hpp>
#include <sys/time.h>
#include <condition_variable>
#include <thread>
using namespace std::chrono;

template<class Clock> double now() {
  return duration<double>(Clock::now().time_since_epoch()).count();
}
double ofDay() { timeval at; gettimeofday(&at, nullptr); return at.tv_sec + at.tv_usec / 1e6; }
double whole() { return time(nullptr); }

int main() {
  webots::Robot robot;
  for (auto clock : {now<steady_clock>, now<system_clock>, ofDay, whole})
    for (const double started = clock(); clock() - started < 4 && robot.step(32) != -1;) {}
  std::mutex mutex;
  std::unique_lock<std::mutex> lock(mutex);
  std::condition_variable().wait_for(lock, milliseconds(20));
  std::this_thread::sleep_for(milliseconds(20));
  robot.step(32);
}
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only glibc's clocks follow the game")
def test_waits_in_cpp_take_game_time(home):
    (home / "waits.cpp").write_text(WAITS)
    (result,) = run_controller(home / "waits.cpp", home / "cell.txt", timeout=10)
    assert (result.ending, result.game_seconds) == ("returned", pytest.approx(15, abs=1.5))


OVERFLOWS = """#include <webots/Robot.hpp>
int explore(int tile) { return explore(tile + 1) + 1; }
int main() { return explore(0); }
"""


@pytest.mark.skipif(not HAS_BACKTRACES, reason="only glibc gives the stack")
def test_an_overflowed_stack_has_a_short_backtrace(home, capsys, monkeypatch):
    monkeypatch.setenv("CXXFLAGS", "-O0 -fno-pie -no-pie")
    (home / "deep.cpp").write_text(OVERFLOWS)
    (result,) = run_controller(home / "deep.cpp", home / "cell.txt")
    assert result.message.endswith("(Segmentation fault) at deep.cpp:2")
    assert "first):\n  deep.cpp:2 in explore(int) (254 times)\n" in capsys.readouterr().err
