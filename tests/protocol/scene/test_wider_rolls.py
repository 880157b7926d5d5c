from fairdice_protocol.scene import commands
from fairdice_protocol.scene.growth import is_newer
from tests.support.scenes import Stage


def test_only_a_shown_roll_in_the_wider_notation_is_kept_from_the_first_release():
    stage = Stage()
    stage.hide("4d6dl1")
    stage.hide("4d6u")
    stage.send(1, commands.Throw, stage.nonce(), "d20").send(1, commands.Throw, stage.nonce(), "repeat(d6, 2)").close(
        None
    )
    newer = [event for event in stage.scene.log.events if is_newer(event)]
    assert len(newer) == 2 and b"repeat" in newer[0] and b"4d6u" in newer[1]
    assert len(stage.scene.decode(newer[0]).totals) == 2
