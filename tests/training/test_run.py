import json
import os
import shutil
import signal

import numpy as np
import pytest
import safetensors.numpy

import sentwise
from sentwise import InputError, SentwiseError
from sentwise.training import choosing, earlier_runs
from sentwise.training.loop import Assessment, Loop


def accuracy(model, corpus):
    gold = list(sentwise.read(corpus / "dev.jsonl"))
    pairs = zip(gold, model.label_all(gold), strict=True)
    both = (zip(a.sentences, b.sentences, strict=True) for a, b in pairs)
    return np.mean([a.label == b.label for sentences in both for a, b in sentences])


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


def forget_settings(checkpoint, *names):
    rewrite_header(checkpoint, lambda header: [header["run"].pop(name) for name in names])


def interrupt_at(monkeypatch, step):
    learn = Loop.learn

    def learn_then_interrupt(loop, batch):
        loss = learn(loop, batch)
        if loop.step == step:
            os.kill(os.getpid(), signal.SIGINT)
        return loss

    monkeypatch.setattr(Loop, "learn", learn_then_interrupt)


def rewrite_header(checkpoint, change):
    with safetensors.safe_open(checkpoint, "np") as file:
        header = json.loads(file.metadata()["sentwise"])
    change(header)
    tensors = safetensors.numpy.load(checkpoint.read_bytes())
    safetensors.numpy.save_file(tensors, checkpoint, {"sentwise": json.dumps(header)})


def test_a_model_learns_the_labels_of_its_data(tiny_model, corpus):
    model = sentwise.load(tiny_model)
    assert model.labels == ("background", "method", "result")
    assert accuracy(model, corpus) > 0.9


def test_the_card_names_the_data_and_no_folder_of_its_author(tiny_model, corpus):
    assert "80 documents" in (tiny_model / "README.md").read_text()
    for name in ("README.md", "config.json", "sentwise.json"):
        assert str(corpus.parent) not in (tiny_model / name).read_text()


@pytest.mark.parametrize("family", ["roberta", "mpnet", "modernbert", "distilbert"])
def test_each_family_trains_exports_and_trains_further(family, make_encoder, train_tiny, tmp_path):
    train_tiny(tmp_path / "first", encoder=make_encoder(family), epochs=1)
    model = train_tiny(tmp_path / "second", encoder=tmp_path / "first", epochs=1, layers=2)
    assert len(model.label(["Falls are common."] * 200).sentences) == 200


@pytest.mark.parametrize(
    ("task", "recipe", "settings", "is_builtin"),
    [
        ("roles", "default", {}, True),
        ("roles", "default", {"layers": 4}, True),
        ("roles", "default", {"layers": 5}, False),
        ("roles", "bert-transformer", {}, False),
        ("roles", "hsln", {}, False),
        ("summary", "default", {}, False),
        ("classify", "default", {}, False),
    ],
)
def test_a_run_starts_from_the_builtin_model_where_that_fits(task, recipe, settings, is_builtin):
    expected = "builtin" if is_builtin else "sentence-transformers/all-MiniLM-L6-v2"
    assert choosing.choose_recipe(task, recipe, settings).encoder == expected


def test_a_seed_fixes_the_weights(train_tiny, tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        train_tiny(tmp_path / name, seed=seed, epochs=1, threads=2)
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")


def test_two_streams_reach_the_weights_of_one(train_tiny, tmp_path):
    for threads in (1, 2):
        train_tiny(tmp_path / str(threads), threads=threads, epochs=1, dropout=0)
    one, two = (safetensors.numpy.load(weights(tmp_path / name)) for name in "12")
    assert np.allclose(one["hidden.weight"], two["hidden.weight"], atol=1e-4)


@pytest.mark.parametrize("step", [7, 20, 33])
def test_a_resumed_run_equals_an_unbroken_one(step, train_tiny, tmp_path, monkeypatch, capsys):
    train_tiny(tmp_path / "whole")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_at(patch, step)
        train_tiny(tmp_path / "broken")
    assert not (tmp_path / "broken").exists()
    train_tiny(tmp_path / "broken", quiet=False)
    assert f"Resuming at step {step}" in capsys.readouterr().err
    assert weights(tmp_path / "broken") == weights(tmp_path / "whole")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]


def test_a_checkpoint_of_format_one_resumes(train_tiny, tmp_path, monkeypatch, capsys):
    train_tiny(tmp_path / "whole")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_at(patch, 25)
        train_tiny(tmp_path / "old")

    def to_format_one(header):
        header["run"].pop("classify", None)
        scores = [[point["step"], point["score"]] for point in header["progress"]["curve"]]
        header |= {"format_version": 1, "progress": {"step": 25, "scores": scores}}

    rewrite_header(tmp_path / "old.checkpoint", to_format_one)
    train_tiny(tmp_path / "old", quiet=False)
    assert "Resuming at step 25" in capsys.readouterr().err
    assert weights(tmp_path / "old") == weights(tmp_path / "whole")


@pytest.mark.parametrize(
    ("recipe", "then", "lacking"),
    [
        ("default", {}, ["adversarial"]),
        ("best", {}, ["adversarial"]),
        ("best", {"adversarial": 0.5, "learning_rate": 1.5e-4}, []),
    ],
)
def test_a_run_begun_under_earlier_defaults_goes_on_under_them(
    recipe, then, lacking, make_encoder, train_tiny, tmp_path, monkeypatch, capsys
):
    start = (earlier_runs, "BUILTIN") if recipe == "best" else (choosing, "BUILTIN_ENCODER")
    monkeypatch.setattr(*start, str(make_encoder()))
    unset = {"learning_rate": None, "batch_size": None, "epochs": None}
    train_tiny(tmp_path / "whole", **unset | then)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_at(patch, 10)
        train_tiny(tmp_path / "old", **unset | then)
    forget_settings(tmp_path / "old.checkpoint", *lacking, "pooling", "second_encoder")
    command = unset | {"recipe": recipe, "encoder": None, "resume": True}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_at(patch, 25)
        train_tiny(tmp_path / "old", **command)
    train_tiny(tmp_path / "old", quiet=False, **command)
    assert "Resuming at step 25" in capsys.readouterr().err
    assert weights(tmp_path / "old") == weights(tmp_path / "whole")


def test_an_earlier_run_does_not_resume_with_a_setting_that_it_lacked(
    train_tiny, tmp_path, monkeypatch
):
    interrupt_at(monkeypatch, 3)
    with pytest.raises(KeyboardInterrupt):
        train_tiny(tmp_path / "old")
    forget_settings(tmp_path / "old.checkpoint", "pooling", "second_encoder")
    with pytest.raises(InputError, match="these changed: pooling"):
        train_tiny(tmp_path / "old", pooling="mean", resume=True)


def test_an_earlier_run_of_another_recipe_leaves_best_as_it_is():
    begun = {"encoder": "builtin", "adversarial": 0.0, "learning_rate": 1e-4}
    assert choosing.choose_recipe("roles", "best", {}, begun).second_encoder == "auto"


def test_an_interrupted_run_leaves_the_old_model_and_resumes_only_itself(
    tiny_model, train_tiny, tmp_path, monkeypatch
):
    out = shutil.copytree(tiny_model, tmp_path / "model")
    interrupt_at(monkeypatch, 3)
    with pytest.raises(KeyboardInterrupt):
        train_tiny(out)
    assert weights(out) == weights(tiny_model)
    with pytest.raises(InputError, match="cannot resume, as these changed: seed"):
        train_tiny(out, seed=5, resume=True)
    (tmp_path / "model.checkpoint").write_bytes(b"junk")
    with pytest.raises(InputError, match="checkpoint is damaged"):
        train_tiny(out)


def test_the_weights_that_scored_best_on_dev_are_kept(train_tiny, tmp_path, monkeypatch):
    evaluate, seen = Loop._evaluate, []

    def score_second_best(loop):
        seen.append(loop.model.output.weight.detach().clone().numpy())
        loop.assess = lambda: Assessment(text="", score=[0.5, 0.9, 0.7][len(seen) - 1])
        evaluate(loop)

    monkeypatch.setattr(Loop, "_evaluate", score_second_best)
    train_tiny(tmp_path / "model", epochs=3)
    kept = safetensors.numpy.load(weights(tmp_path / "model"))["output.weight"]
    assert [np.array_equal(kept, candidate) for candidate in seen] == [False, True, False]


def test_retraining_keeps_the_users_other_files(tiny_model, train_tiny, tmp_path):
    out = shutil.copytree(tiny_model, tmp_path / "model")
    (out / "notes").mkdir()
    (out / "notes" / "README.md").write_text("mine")
    train_tiny(out, epochs=1)
    assert (out / "notes" / "README.md").read_text() == "mine"
    assert weights(out) != weights(tiny_model)


def test_a_folder_of_other_files_is_not_taken_over(train_tiny, tmp_path):
    (tmp_path / "thesis.tex").write_text("years of work")
    with pytest.raises(InputError, match="holds other files"):
        train_tiny(tmp_path)


def test_a_dev_label_absent_from_train_is_refused_with_its_line(train_tiny, tmp_path):
    records = [{"sentences": ["A."], "labels": [label]} for label in ("method", "aside")]
    dev = tmp_path / "dev.jsonl"
    dev.write_text("\n".join(map(json.dumps, records)))
    with pytest.raises(InputError, match=r"dev\.jsonl, line 2: .*'aside'"):
        train_tiny(tmp_path / "model", dev=dev)


def test_a_loss_that_is_not_finite_stops_the_run(train_tiny, tmp_path):
    with pytest.raises(SentwiseError, match="stopped being finite"):
        train_tiny(tmp_path / "model", learning_rate=1e30)
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"encoder": "./nowhere"}, "no such encoder folder"),
        ({"layers": 9}, "it has 3 layers"),
        ({"epochs": 0}, "epochs"),
        ({"rate": 1}, "rate: no such setting"),
        ({"recipe": "hsln", "adversarial": 1}, "adversarial needs a Transformer"),
        ({"recipe": "missing"}, "no such recipe"),
        ({"unlabelled": [sentwise.Document(text="Hello.")]}, "needs a teacher"),
    ],
)
def test_wrong_settings_are_named(changes, message, train_tiny, tmp_path):
    with pytest.raises(SentwiseError, match=message):
        train_tiny(tmp_path / "model", **changes)


def test_a_student_learns_from_a_teacher_on_unlabelled_text(
    tiny_model, corpus, make_encoder, train_tiny, tmp_path
):
    first, *rest = sentwise.read(corpus / "train.jsonl")
    texts = [sentwise.Document(text=document.text) for document in rest]
    student = train_tiny(
        tmp_path / "student",
        [first],
        teachers=[tiny_model],
        unlabelled=texts,
        encoder=make_encoder("modernbert"),
        layers=2,
        epochs=15,
        dropout=0,
    )
    assert accuracy(student, corpus) > 0.9
    assert json.loads((tmp_path / "student/config.json").read_text())["num_hidden_layers"] == 2


def test_a_folder_with_only_int8_weights_trains_further(tiny_model, corpus, train_tiny, tmp_path):
    start = shutil.copytree(tiny_model, tmp_path / "start")
    (start / "model.safetensors").unlink()
    still = {"learning_rate": 1e-9, "head_learning_rate": 1e-9, "epochs": 1}
    assert accuracy(train_tiny(tmp_path / "further", encoder=start, **still), corpus) > 0.9
