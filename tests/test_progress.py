"""A long fit shows a bar to someone who is watching, and to no one else."""

import io
import sys
from types import SimpleNamespace

import pytest

import hdlib
from hdlib import _progress
from hdlib.simulation import repeat
from tests.helpers import regression

X, Y = regression(30, 8)


def printed_by(model, monkeypatch, *, terminal, delay=0):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(_progress, "DELAY", delay)
    model.fit(X, Y)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("model", "title"),
    [
        (hdlib.Lasso(), "Choosing lam"),
        (hdlib.CLIME(), "Choosing gamma"),
        *((model(0.1), "Fitting") for model in (hdlib.Lasso, hdlib.SCAD, hdlib.DantzigSelector)),
    ],
    ids=str,
)
def test_a_terminal_gets_a_bar(model, title, monkeypatch):
    assert title in printed_by(model, monkeypatch, terminal=True)


@pytest.mark.parametrize("terminal", [True, False])
def test_a_simulation_has_one_bar_in_a_terminal_and_none_in_a_pipe(terminal, monkeypatch, capsys):
    study = SimpleNamespace(
        fit=lambda X, y: repeat(lambda rng: hdlib.Lasso().fit(X, y).lam_, 2, seed=0)
    )
    text = printed_by(study, monkeypatch, terminal=terminal)
    assert ("Simulating" in text) == terminal
    assert "Choosing" not in text
    assert not capsys.readouterr().out


def test_a_quick_fit_a_pipe_and_a_build_get_none(monkeypatch):
    assert not printed_by(hdlib.Lasso(), monkeypatch, terminal=True, delay=3600)
    assert not printed_by(hdlib.Lasso(), monkeypatch, terminal=False)
    monkeypatch.setenv("HDLIB_BUILD", "1")
    assert not printed_by(hdlib.Lasso(), monkeypatch, terminal=True)


def test_a_notebook_gets_text_that_is_cleared_at_the_end(monkeypatch):
    shown = []
    handle = SimpleNamespace(update=lambda bundle, raw: shown.append(bundle["text/plain"]))
    monkeypatch.setattr("IPython.display.display", lambda *_, **__: handle)
    monkeypatch.setattr("IPython.get_ipython", lambda: SimpleNamespace(kernel=object()))
    assert not printed_by(hdlib.Lasso(), monkeypatch, terminal=False)
    assert shown[0].startswith("Choosing lam") and shown[-1] == ""
