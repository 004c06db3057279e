import io
import shlex
import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

import gamedyn as gd
from gamedyn import plots
from gamedyn.plots.clips import _palette
from gamedyn.runs.play import Play
from gamedyn.runs.storage import save_run

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

AWKWARD = gd.Game(
    [[[3, 0], [0, 2]], [[2, 0], [0, 3]]],
    players=["_$\\oops{$", "\U0010fffd\x00" + "long " * 200],
    actions=[["$5^$", "_b"], ["<b>", "\n玩"]],
    title="$\\frac$",
)


@pytest.fixture(scope="module")
def run():
    return gd.simulate("shapley", "internal-regret", 1000, replicates=5, seed=0, checkpoints=12)


def line(ax, label):
    (found,) = (each for each in ax.lines if each.get_label() == label)
    return found


def test_the_overview_draws_the_medians_and_shows_exact_zeros(run):
    ax, _, internal = run.plot().axes
    assert np.allclose(line(ax, "Nash").get_ydata(), np.median(run.distance("nash").value, axis=0))
    assert np.allclose(
        line(internal, "Column").get_ydata(), np.median(run.regret("internal")[..., 1], axis=0)
    )
    assert line(ax, "Hannan").get_ydata()[-1] == 0
    assert 0 < (ax.transData + ax.transAxes.inverted()).transform((1000, 0))[1] < 0.1


def test_an_open_bracket_is_drawn_between_its_ends():
    play = Play(gd.load_game("chicken"), np.array([1, 2]), np.full((1, 2, 2, 2), 0.25))
    play.distance = lambda set: gd.Distance([[0.1, 0.2]], [[0.5, 0.6]], list)
    ax = plots.distances(play, "nash")
    assert [list(each.get_ydata()) for each in ax.lines] == [[0.5, 0.6], [0.1, 0.2]]
    assert ax.get_legend().get_texts()[0].get_text() == "Nash (bracket)"


def test_saving_uses_no_pyplot_and_leaves_the_settings_alone(tmp_path):
    code = """if True:
        import sys, matplotlib, numpy as np, gamedyn as gd
        from gamedyn.runs.play import Play
        before = dict(dict.items(matplotlib.rcParams))
        Play(gd.load_game("chicken"), np.array([1]), np.full((1, 1, 2, 2), 0.25)).plot(sys.argv[1])
        assert "matplotlib.pyplot" not in sys.modules
        assert dict(dict.items(matplotlib.rcParams)) == before
    """
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.pdf"], check=True)


def test_a_notebook_shows_each_picture_once():
    pytest.importorskip("matplotlib_inline")
    code = """if True:
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config
        shell, shown = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False})), []
        shell.enable_gui = lambda gui=None: None
        shell.display_formatter.active_types = shell.display_formatter.format_types
        shell.display_pub.publish = lambda data, *_, **__: shown.append(data)
        shell.displayhook.write_format_data = shell.display_pub.publish
        square = "gd.plots.square('chicken')"
        for cell in [f"import gamedyn as gd; {square}", f"%matplotlib inline\\n{square}", f"_ = {square}"]:
            shown.clear()
            shell.run_cell(cell).raise_error()
            assert ["image/png" in each for each in shown] == [True], (cell, len(shown))
    """
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("format", ["png", "svg", "PDF"])
def test_a_file_holds_its_recipe_and_is_the_same_each_time(run, tmp_path, format):
    first, second = tmp_path / f"a.{format}", tmp_path / f"b.{format}"
    for path in first, second:
        plots.save(plots.regrets(run, "internal"), path)
    assert first.read_bytes() == second.read_bytes()
    assert run.recipe.encode() in first.read_bytes().replace(b"\\", b"")


def test_a_failed_save_keeps_the_old_file(tmp_path):
    (path := tmp_path / "a.png").write_text("old")
    picture, ax = plots.figure()
    ax.set_title("$\\oops$")
    with pytest.raises(ValueError, match="oops"):
        plots.save(picture, path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    "name", ["overview", "simplex", "square", "joint_play", "payoff_plane", "tetrahedron", "response_graph"]
)
def test_names_stay_text(name, tmp_path):
    drawn = getattr(plots, name)(gd.simulate(AWKWARD, "hedge", 20, seed=0))
    plots.save(drawn, tmp_path / "a.png", dpi=50)  # fails on mathtext; warns of missing glyphs and of no room
    texts = [text.get_text() for text in drawn.figure.findobj(Text)]
    assert any(r"\$" in text for text in texts) and max(map(len, texts)) < 110
    assert max(Image.open(tmp_path / "a.png").size) < 700


def test_a_name_with_a_leading_underscore_stays_in_the_legend():
    ax = plots.regrets(gd.simulate(AWKWARD, "hedge", 20, seed=0), bounds=False)
    assert len(ax.get_legend().get_texts()) == 2


@pytest.mark.parametrize("shape", [(1, 1), (3,), (2, 3, 4), (2,) * 5])
def test_games_with_nothing_at_stake_and_one_round_can_be_drawn(shape):
    played = gd.simulate(gd.Game(np.zeros((len(shape), *shape))), "hedge", 1, seed=0)
    for draw in plots.overview, plots.paths, plots.joint_play:
        picture = draw(played).figure
        picture.savefig(io.BytesIO(), dpi=20)
        assert np.isfinite([ax.axis() for ax in picture.axes]).all()


def test_a_picture_draws_on_the_axes_that_it_is_given(run):
    ax = Figure().subplots()
    assert plots.joint_play(run, "nash", replicate=2, ax=ax) is ax
    played, nearest = (image.get_array() for image in ax.images)
    assert np.array_equal(played, run.joint[2, -1]) and np.allclose(nearest, 1 / 9)


def test_arrows_lead_to_the_better_reply():
    ax = plots.response_graph("prisoners-dilemma")
    (defect,) = np.argwhere(gd.nash_equilibria(gd.load_game("prisoners-dilemma")).extreme[0][0])[0] + 0.5
    heads = [tuple(np.floor(head.vertices[0]) + 0.5) for head in ax.collections[1].get_paths()]
    assert len(heads) == 4 and heads.count((defect, defect)) == 2


def test_the_building_blocks_make_a_log_plot_with_zeros():
    _, ax = plots.figure()
    median = plots.band(ax, [1, 10, 100], [[1, 0.1, 0], [3, 0.3, 0], [2, 0.2, 0]], "Regret")
    plots.bound(ax, [1, 10, 100], 5, lw=3)
    plots.log_axis(ax, "xy")
    assert (
        list(median.get_ydata()) == [2, 0.2, 0]
        and matplotlib.colors.to_hex(median.get_color()) == plots.COLOURS[0]
    )
    assert ax.get_xscale() == "log" and ax.get_ylim()[0] < 0 and ax.get_ylim()[1] > 5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda run: run.plot("a.jpg"), r"End it with \.png or \.svg or \.pdf"),
        (lambda run: plots.square(run), "'Row' has 3"),
        (lambda run: plots.simplex(run, "Colum"), "Did you mean 'Column'"),
        (lambda run: plots.tetrahedron(run), "2x2"),
        (lambda run: plots.payoff_plane(run, (1, 1)), "two different players"),
        (lambda run: plots.phase_portrait(run), "not symmetric"),
        (lambda run: plots.reliability(run), "no forecasts"),
        (lambda run: plots.joint_play(run, replicate=5), "replicate must be"),
        (lambda run: plots.overview(run.game), "shows play"),
        (lambda run: plots.paths(run.joint), "Cannot draw"),
        (lambda run: plots.response_graph(gd.Game(np.zeros((2, 20, 20)))), "15,200 arrows"),
        (lambda run: plots.payoff_plane(gd.Game(np.zeros((2, 40, 40)))), "about 30x30"),
        (lambda run: plots.band(plots.figure()[1], run.times, run.regret()), "one player's regret"),
    ],
)
def test_bad_requests_are_explained(run, call, message):
    with pytest.raises(gd.GamedynError, match=message):
        call(run)


def test_a_clip_has_a_frame_for_each_checkpoint(run, tmp_path):
    plots.animate(run, tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as clip:
        assert (clip.n_frames, clip.size) == (len(run.times), (1280, 720))
        assert clip.info["comment"].decode() == run.recipe


def test_a_clips_background_stays_white_among_pale_tints():
    shades = np.array([[[255, 255, 255], [255, 252, 249], [0, 0, 0]]], np.uint8)
    picture = Image.fromarray(shades)
    assert picture.quantize(palette=_palette(picture)).convert("RGB").getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize(
    "words",
    [
        "overview ring(players=30,game=shapley) --rounds 5 --replicates 1",
        "simplex ring(players=30,game=shapley) --rounds 5 --replicates 1",
        "simplex shapley --player Column --of strategies --rounds 50 --replicates 3",
        "joint-play run.npz --saved --set hannan",
        "payoff-plane jordan --player 2 --player 0",
        "phase-portrait rock-paper-scissors --dynamics smith",
        "reliability matching-pennies --rounds 500",
        "approach chicken --rounds 50 --target 'ball(radius=0.1)'",
    ],
)
def test_the_command_in_a_files_metadata_makes_the_same_file(words, run, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_run(run, "run.npz")
    assert command("plot", *shlex.split(words), "--out", "a.png").status == 0
    first = (tmp_path / "a.png").rename("first.png")
    command(*shlex.split(Image.open(first).text["Description"])[1:])
    assert first.read_bytes() == (tmp_path / "a.png").read_bytes()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("simplex shapley --dynamics smith", "no use for --dynamics"),
        ("response-graph shapley --rounds 5", "the game alone"),
        ("joint-play shapley --set nash --set hannan", "one --set"),
        ("reliability ring(players=30,game=shapley) --rounds 5 --replicates 1", "payoff table"),
        ("approach shapley --noise 1", "approach takes"),
    ],
)
def test_the_command_ignores_no_option(words, message, command, tmp_path):
    outcome = command("plot", *words.split(), "--out", tmp_path / "a.png")
    assert outcome.status == 2 and message in outcome.err


def test_axes_end_near_the_data_of_a_short_log():
    ax = gd.plots.distances(gd.analyze("rock-paper-scissors", [[0, 1], [2, 1], [2, 0]]))
    assert ax.get_xticks().tolist() == [1, 2, 3] and ax.get_xlim()[1] < 3.5 and ax.get_ylim()[1] < 2.5


def test_saving_what_is_not_a_figure_says_how(tmp_path):
    with pytest.raises(gd.GamedynError, match="Give a figure or axes"):
        gd.plots.save(gd.simulate("chicken", "hedge", 10), tmp_path / "run.png")


def test_a_saved_run_given_as_a_game_gets_the_option_that_it_lacks(command, tmp_path):
    gd.simulate("chicken", "hedge", 10).save(saved := tmp_path / "chicken.run")
    assert "add --saved" in command("plot", "overview", saved, "--out", tmp_path / "a.png").err
    assert "--saved" not in command("plot", "overview", "chiken", "--out", tmp_path / "a.png").err
