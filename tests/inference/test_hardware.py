import pytest

from sentwise.inference import hardware


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, [1.5]),
        ("0::/pod/box", {"pod/box/cpu.max": "max 100000", "pod/cpu.max": "200000 100000"}, [2]),
        ("3:cpu,cpuacct:/x", {"cpu/cpu.cfs_quota_us": "50", "cpu/cpu.cfs_period_us": "100"}, [0.5]),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, []),
    ],
)
def test_quotas_are_read_from_control_groups(groups, files, expected, tmp_path):
    paths = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (paths | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert list(hardware.cpu_quotas(tmp_path)) == expected


def test_threads_follow_the_quota_unless_asked_for(monkeypatch):
    monkeypatch.setattr(hardware, "cpu_quotas", lambda _: [0.5])
    assert (hardware.thread_count(), hardware.thread_count(4)) == (1, 4)
