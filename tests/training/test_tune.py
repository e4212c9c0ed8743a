import json
import logging
import shutil
import statistics
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pytest
from filelock import FileLock

import sentwise
from sentwise import InputError, SentwiseError
from sentwise.inference.runner import Runner
from sentwise.training import train, tune
from sentwise.training.fitting import Job
from sentwise.training.loop import Loop, Point
from sentwise.training.recipe import load_recipe
from sentwise.training.search.outcome import Outcome
from sentwise.training.search.plot import draw_curves
from sentwise.training.search.sampling import Proposal
from sentwise.training.search.space import Settings, Space
from sentwise.training.search.study import Study

PLAIN = {"device": "cpu", "threads": 1, "quiet": True}
ONE_RUN = {"rates": [3e-3], "dropouts": [0], "restarts": 1, "epochs": 1}


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture(scope="module")
def records(corpus):
    return [json.loads(line) for line in (corpus / "train.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def data(records, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    parts = {"train": records[:16], "dev": records[16:28], "test": records[28:40]}
    return {name: write_lines(folder / f"{name}.jsonl", part) for name, part in parts.items()}


@pytest.fixture(scope="module")
def tune_tiny(data, make_encoder):
    def run(out, source=data["train"], **changes):
        settings = {
            "dev": data["dev"],
            "test": data["test"],
            "trials": 8,
            "restarts": 3,
            "recipe": "bert-transformer",
            "context_layer": False,
            "encoder": make_encoder(),
            "layers": 1,
            "epochs": 3,
            "batch_size": 4,
            "learning_rate": 5e-3,
            "head_learning_rate": 1e-2,
            "freeze_embeddings": False,
            "precision": "fp32",
        }
        return tune(source, out=out, **settings | PLAIN | changes)

    return run


@pytest.fixture(scope="module")
def whole(tune_tiny, tmp_path_factory):
    """The results of an unbroken search."""
    return tune_tiny(tmp_path_factory.mktemp("search") / "whole")


@pytest.fixture
def copy(whole, tmp_path):
    return shutil.copytree(whole.model.parent, tmp_path / "copy")


def names(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def weights(model):
    return (model / "model.safetensors").read_bytes()


def outcome(scores, settings=(1e-4, 0.1), seed=0, state="complete"):
    curve = [Point(step=4 * number, score=score) for number, score in enumerate(scores, 1)]
    return Outcome(rate=settings[0], dropout=settings[1], seed=seed, state=state, curve=curve)


def test_the_best_trial_is_restarted_and_the_best_restart_is_kept(whole, data):
    folder = whole.model.parent
    assert names(folder) == ["best.toml", "curves.png", "model", "results.json", "study.json"]
    found = json.loads((folder / "results.json").read_text())
    trials, restarts = found["trials"], found["restarts"]
    assert {trial["state"] for trial in trials} == {"complete", "pruned"}
    assert all((len(trial["curve"]) < 3) == (trial["state"] == "pruned") for trial in trials)
    assert (trials[0]["rate"], trials[0]["dropout"]) == (5e-3, 0.1)
    best = max(trials, key=lambda trial: (trial["state"] == "complete", trial["dev"]["accuracy"]))
    assert [(run["seed"], run["rate"], run["dropout"]) for run in restarts] == [
        (seed, best["rate"], best["dropout"]) for seed in (1, 2, 3)
    ]
    assert whole.settings["head_learning_rate"] == pytest.approx(2 * best["rate"])
    for split in ("dev", "test"):
        scores = [run[split]["accuracy"] for run in restarts]
        expected = {"mean": statistics.mean(scores), "sd": statistics.stdev(scores)}
        assert found[split]["accuracy"] == pytest.approx(expected)
        assert expected["sd"] > 0
    kept = max(restarts, key=lambda run: run["dev"]["accuracy"])
    assert found["best_seed"] == kept["seed"]
    assert sentwise.evaluate(data["test"], whole.model).weighted_f1 == kept["test"]["weighted_f1"]


def test_the_recipe_and_the_seed_make_the_model_again(whole, data, tmp_path):
    seed = whole.to_dict()["best_seed"]
    out = tmp_path / "again"
    train(data["train"], dev=data["dev"], out=out, recipe=whole.recipe, seed=seed, **PLAIN)
    assert weights(out) == weights(whole.model)


def test_a_search_that_is_killed_again_and_again_ends_as_an_unbroken_one(
    whole, tune_tiny, tmp_path, monkeypatch
):
    class Killed(BaseException):
        pass

    calls = {}

    def kill_before(owner, name, numbers):
        original = getattr(owner, name)

        def method(*arguments, **keywords):
            calls[name] = calls.get(name, 0) + 1
            if calls[name] in numbers:
                raise Killed
            return original(*arguments, **keywords)

        monkeypatch.setattr(owner, name, method)

    monkeypatch.setattr("sentwise.training.loop._SECONDS_BETWEEN_CHECKPOINTS", -1)
    kill_before(Loop, "learn", {7, 54, 70, 100})
    kill_before(Job, "finish", {2, 9})
    kill_before(Study, "keep", {1})
    kill_before(Study, "drop_beaten_models", {2})
    kill_before(Study, "conclude", {1})
    for _ in range(9):
        with pytest.raises(Killed):
            tune_tiny(tmp_path)
    results = tune_tiny(tmp_path)
    found = results.to_dict()
    assert found == whole.to_dict()
    assert weights(results.model) == weights(whole.model)
    assert names(tmp_path) == names(whole.model.parent)
    steps = sum(run["curve"][-1]["step"] for run in found["trials"] + found["restarts"])
    assert calls["learn"] - 4 == steps


def test_a_finished_search_is_not_run_again(whole, copy, tune_tiny, data, tmp_path, monkeypatch):
    monkeypatch.delattr(Loop, "run")
    moved = shutil.copy(data["train"], tmp_path / "moved.jsonl")
    assert tune_tiny(copy, moved).to_dict() == whole.to_dict()


def test_changed_data_or_settings_are_refused(copy, tune_tiny, data, make_encoder):
    before = (copy / "study.json").read_bytes()
    changes = {
        "train data": {"source": data["test"]},
        "dev data": {"dev": data["test"]},
        "test data": {"test": None},
        "encoder": {"encoder": make_encoder(spread=0.03)},
        "epochs": {"epochs": 2},
        "seed": {"seed": 1},
        "rates": {"rates": [1e-3, 1e-2]},
        "restarts": {"restarts": 2},
    }
    for name, change in changes.items():
        with pytest.raises(InputError, match=f"these changed: {name}\\."):
            tune_tiny(copy, **change)
    assert (copy / "study.json").read_bytes() == before


def test_a_folder_that_is_not_free_is_refused(copy, tune_tiny, tmp_path):
    with pytest.raises(InputError, match="holds other files"):
        tune_tiny(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["copy"]
    with FileLock(copy / ".lock"), pytest.raises(InputError, match="another search is running"):
        tune_tiny(copy)
    for text, cause in [('{"format_version": 2}', "newer Sentwise"), ("[]", "not the record")]:
        (copy / "study.json").write_text(text)
        with pytest.raises(InputError, match=cause):
            tune_tiny(copy)


def test_a_trial_that_diverges_fails_alone_and_optuna_says_nothing(tune_tiny, tmp_path, caplog):
    logger = logging.getLogger("optuna")
    logger.addHandler(caplog.handler)
    grid = ONE_RUN | {"search": "grid", "trials": None}
    try:
        with pytest.raises(SentwiseError, match="in every trial"):
            tune_tiny(tmp_path, **grid | {"rates": [1e30, 1e31]})
        results = tune_tiny(tmp_path, **grid | {"rates": [1e30, 3e-3]})
    finally:
        logger.removeHandler(caplog.handler)
    assert [trial["state"] for trial in results.to_dict()["trials"]] == ["failed", "complete"]
    assert results.settings["learning_rate"] == 3e-3
    assert results.dev["accuracy"].sd is None
    assert not [record for record in caplog.records if record.name.startswith("optuna")]
    assert logger.level == logging.INFO


def test_a_restart_that_diverges_is_left_out_and_counted(tune_tiny, tmp_path, monkeypatch):
    learn = Loop.learn

    def spoil_first_restart(loop, batch):
        if loop.seed == 1:
            loop.model.output.weight.data.fill_(float("nan"))
        return learn(loop, batch)

    monkeypatch.setattr(Loop, "learn", spoil_first_restart)
    results = tune_tiny(tmp_path, **ONE_RUN | {"restarts": 2})
    found = results.to_dict()
    assert (found["trials"], found["best_seed"]) == ([], 2)
    assert results.test["accuracy"] == (found["restarts"][1]["test"]["accuracy"], None)
    assert "Left out 1 restart" in str(results)


def test_a_bad_test_file_can_be_mended_without_losing_the_trials(
    tune_tiny, data, tmp_path, monkeypatch
):
    bad = write_lines(tmp_path / "bad.jsonl", [{"sentences": ["Pain."], "labels": ["ache"]}])
    settings = ONE_RUN | {"dropouts": [0, 0.2], "trials": 2}
    with pytest.raises(InputError, match=r"bad\.jsonl.*'ache'"):
        tune_tiny(tmp_path / "out", test=bad, **settings)
    monkeypatch.delattr(Loop, "learn")
    assert tune_tiny(tmp_path / "out", **settings).test


def test_summary_heads_share_their_vectors(whole, records, tmp_path, monkeypatch):
    papers = [
        {"sentences": [*a["sentences"], *b["sentences"]], "summary": a["sentences"][:1]}
        for a, b in zip(records[:9], records[9:], strict=False)
    ]
    files = [write_lines(tmp_path / f"{n}.jsonl", papers[3 * n : 3 * n + 3]) for n in range(3)]
    calls, vectors = [], Runner.vectors
    monkeypatch.setattr(Runner, "vectors", lambda *given: calls.append(1) or vectors(*given))
    settings = {"task": "summary", "recipe": "summary-head", "encoder": whole.model, "epochs": 1}
    settings |= PLAIN | {"dev": files[1], "trials": 3, "restarts": 1}
    tune(files[0], out=tmp_path / "untested", **settings)
    assert len(calls) == 6
    results = tune(files[0], out=tmp_path / "tested", test=files[2], **settings)
    assert results.to_dict()["trials"][0]["rate"] == 2e-3
    assert list(results.dev) == ["rouge2"]
    expected = sentwise.evaluate_summaries(files[2], results.model).model
    assert results.test["rouge2"].mean == expected.rouge2
    assert names(tmp_path / "tested") == names(whole.model.parent)


def test_a_classifier_is_tuned_on_named_columns_with_no_dev(records, make_encoder, tmp_path):
    rows = [
        {"said": text, "kind": label}
        for record in records[:20]
        for text, label in zip(record["sentences"], record["labels"], strict=True)
    ]
    source = write_lines(tmp_path / "train.jsonl", rows[20:])
    test = write_lines(tmp_path / "test.jsonl", rows[:20])
    columns = {"text_column": "said", "label_column": "kind"}
    shared = {"task": "classify"} | columns | PLAIN
    results = tune(
        source,
        test=test,
        out=tmp_path / "out",
        recipe="paper",
        encoder=make_encoder(),
        layers=1,
        epochs=2,
        trials=2,
        restarts=2,
        keep_models=True,
        **shared,
    )
    found = results.to_dict()
    for run in found["restarts"]:
        model = tmp_path / "out" / "restarts" / f"seed-{run['seed']}"
        assert sentwise.evaluate(test, model, **columns).weighted_f1 == run["test"]["weighted_f1"]
        assert 0 < run["dev"]["weighted_f1"] <= 1
    train(source, out=tmp_path / "again", recipe=results.recipe, seed=found["best_seed"], **shared)
    assert weights(tmp_path / "again") == weights(results.model)


def test_a_search_begun_under_earlier_defaults_goes_on_under_them(
    tune_tiny, make_encoder, tmp_path, monkeypatch
):
    monkeypatch.setattr("sentwise.training.choosing.BUILTIN_ENCODER", str(make_encoder()))
    first = tune_tiny(tmp_path, recipe="default", **ONE_RUN).to_dict()
    study = json.loads((tmp_path / "study.json").read_text())
    del study["trials"]["plan"]["adversarial"]
    (tmp_path / "study.json").write_text(json.dumps(study))
    for _ in range(2):
        assert tune_tiny(tmp_path, recipe="default", encoder=None, **ONE_RUN).to_dict() == first


def test_the_grid_is_the_papers_and_prunes_nothing():
    space, trials = Space.of(load_recipe(), "grid", None, (), ()), []
    for _ in range(space.trials):
        proposal = Proposal(space, trials, seed=0)
        assert not proposal.should_stop(outcome([0.1]).curve)
        trials.append(outcome([0.5, 0.6], proposal.settings))
    assert [trial.settings for trial in trials] == [
        (rate, dropout) for rate in (5e-5, 4e-5, 3e-5, 2e-5) for dropout in (0, 0.1, 0.2, 0.3)
    ]


@pytest.mark.parametrize("name", ["hsln", "summary-head"])
def test_the_rate_is_the_heads_where_no_encoder_learns(name):
    recipe = load_recipe(name)
    space = Space.of(recipe, "grid", None, (), ())
    assert recipe.head_learning_rate in space.rates
    assert space.recipe_with(Settings(0.01, 0)).head_learning_rate == 0.01


def test_a_trial_below_the_median_is_pruned_unless_it_has_ended():
    space = Space.of(load_recipe(), "pruned", None, (), ())
    earlier = [outcome([score, 0.9]) for score in (0.2, 0.4, 0.6, 0.8)]

    def stops(scores, before=earlier):
        return Proposal(space, before, seed=0).should_stop(outcome(scores).curve)

    assert stops([0.45])
    assert not stops([0.55])
    assert not stops([0.55, 0.55])
    assert not stops([0.1], before=earlier[:3])


def test_the_sampler_learns_to_avoid_rates_that_diverge():
    space, late = Space.of(load_recipe(), "pruned", None, (1e-5, 1), ()), []
    for seed in range(4):
        trials = []
        for _ in range(24):
            settings = Proposal(space, trials, seed).settings
            failed = outcome([], settings, state="failed")
            trials.append(failed if settings.rate > 1e-3 else outcome([0.5], settings))
        late += trials[8:]
    # At random, six in ten would.
    assert statistics.mean(trial.state == "failed" for trial in late) < 0.4


def test_the_plot_has_each_restart_and_their_mean_for_each_measure():
    runs = [outcome([0.2, 0.4], seed=1), outcome([0.4, 0.8], seed=2)]
    for run in runs:
        run.curve[:] = [replace(p, measures={"weighted_f1": p.score / 2}) for p in run.curve]
    accuracy, f1 = draw_curves(runs, "accuracy", epochs=2).axes
    assert [line.get_label() for line in accuracy.lines] == ["Seed 1", "Seed 2", "Mean"]
    assert list(accuracy.lines[-1].get_xydata().flat) == pytest.approx([1, 30, 2, 60])
    assert f1.get_ylabel() == "Dev weighted F1 (%)"
    assert list(f1.lines[-1].get_ydata()) == pytest.approx([15, 30])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"search": "random"}, "pruned or grid"),
        ({"search": "grid"}, "takes no --trials"),
        ({"trials": 0}, "at least one trial"),
        ({"restarts": 0}, "at least one restart"),
        ({"rates": [float("nan")]}, "above 0, not nan"),
        ({"dropouts": [1]}, "from 0 to 0.9"),
        ({"dev": []}, "dev data has no records"),
        ({"dev": None}, "needs dev data"),
        ({"test": Path("absent.jsonl")}, "absent.jsonl: no such file"),
    ],
)
def test_a_wrong_argument_is_refused_before_anything_is_written(change, cause, tune_tiny, tmp_path):
    with pytest.raises(SentwiseError, match=cause):
        tune_tiny(tmp_path / "out", **change)
    assert not (tmp_path / "out").exists()


def test_a_launcher_is_refused(tune_tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.setenv("MASTER_ADDR", "localhost")
    monkeypatch.delattr("sentwise.training.team.Team.connect")
    with pytest.raises(SentwiseError, match="without torchrun"):
        tune_tiny(tmp_path)


def test_only_a_call_needs_optuna_and_matplotlib(monkeypatch):
    ours = ("sentwise.training.search", "optuna.", "matplotlib.")
    for name in [name for name in sys.modules if name.startswith(ours)]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.delattr(sentwise.training, "search")
    for name in ("optuna", "matplotlib"):
        monkeypatch.setitem(sys.modules, name, None)
    fresh = import_module("sentwise.training.search.run")
    with pytest.raises(SentwiseError, match=r"'train' extra \(optuna, matplotlib not found"):
        fresh.tune("train.jsonl", out="out")
