import subprocess
from unittest import mock

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from handrail.context.lines import Lines
from handrail.host import diffs
from handrail.host.diffs import diff
from handrail.host.output import OutputLog
from handrail.host.text import decode, lines_of
from handrail.tools import splice

line = st.text("ab é\t", max_size=3)
lines = st.lists(st.tuples(line, st.sampled_from(["\n", "\r\n"])).map("".join), max_size=12)


@given(st.binary(max_size=40))
def test_any_bytes_without_a_mark_come_back_unchanged(raw):
    decoded = decode(b"x" + raw)
    assert decoded.encode(decoded.text) == b"x" + raw


@given(lines, lines, lines, lines)
def test_a_replacement_leaves_the_lines_around_it_alone(before, inner, after, new):
    head, tail = "".join(before), "".join(after)
    old = "<" + "".join(inner) + ">"
    result, _ = splice.replace(
        head + old + tail, old.replace("\r", ""), "<" + "".join(new) + ">", False
    )
    assert result.startswith(head + "<") and result.endswith(">" + tail)
    assert result.replace("\r", "") == (head + "<" + "".join(new) + ">" + tail).replace("\r", "")


@given(lines)
def test_rewriting_a_file_with_its_own_text_changes_nothing(parts):
    text = "".join(parts)
    assert splice.rewrite(text, text.replace("\r", "")) == text


@settings(max_examples=60)
@given(lines, line, lines, line)
def test_git_can_apply_every_diff(tmp_path_factory, old, old_end, new, new_end):
    before, after = "".join(old * 2) + old_end, "".join(old + new) + new_end
    assume(before != after)
    folder = tmp_path_factory.mktemp("diff")
    (folder / "f").write_bytes(before.encode())
    patch = "--- a/f\n+++ b/f\n" + diff(before, after).text
    subprocess.run(
        ["git", "apply", "--whitespace=nowarn"], input=patch.encode(), cwd=folder, check=True
    )
    assert (folder / "f").read_bytes() == after.encode()


@given(lines, lines, lines, lines, line, st.integers(1, 9))
def test_skipping_equal_ends_changes_no_diff(head, old, new, tail, end, block):
    before, after = ("".join(head * 3 + middle + tail * 3) + end for middle in (old, new))
    whole = diff(before, after)
    with mock.patch.object(diffs, "_BLOCK", block):
        assert diff(before, after) == whole


@given(lines, line, st.integers(0, 9))
def test_lines_that_are_split_on_demand_are_the_same(parts, end, block):
    expected = lines_of(text := "".join(parts) + end)
    with mock.patch("handrail.context.lines._BLOCK_CHARACTERS", block):
        found = Lines(text)
    assert [found[n] for n in range(-len(found), len(found))] == expected * 2
    assert found[1:] == expected[1:]


@given(st.lists(st.integers(1, 5), max_size=30))
def test_output_is_the_same_however_it_is_split(sizes):
    data = "é\n日本語\n😀\n".encode() * 3
    log, live, position, start = OutputLog(), "", 0, 0
    for size in [*sizes, len(data)]:
        log.add(data[start : start + size])
        start += size
        text, position = log.lines_since(position, 1000)
        live += text
    assert log.text() == live == data.decode()


@given(
    st.lists(st.integers(0, 25), max_size=30),
    st.lists(st.integers(0, 25), max_size=30),
    st.sampled_from([1, 100]),
)
def test_a_diff_is_right_however_little_work_it_may_take(old, new, work):
    with mock.patch.object(diffs, "_WORK", work):
        spans = diffs.changed_spans(old, new)
    for a, b, c, d in reversed(spans):
        old[a:b] = new[c:d]
    assert old == new
