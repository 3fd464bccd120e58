package dev.openrec.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.testkit.Messages;
import java.util.List;
import org.junit.jupiter.api.Test;

class HBaseRevivalIT extends OnStreamRig {
    @Test
    void rebuildsDeleteAndReviveARowWhileTheMarkStandsStill() throws Exception {
        rig.useHBase();
        rig.send("user", Messages.insert("user", 1, "{'id':'u'}"));
        rig.catchUp().succeeded();

        rig.sandbox.addHistory("user/dt=1/a", List.of(Messages.delete("user", 2, "{'id':'u'}")));
        rig.run("rebuild").succeeded();
        assertThat(rig.rows("user")).isEmpty();

        rig.sandbox.addHistory("user/dt=1/b", List.of(Messages.insert("user", 3, "{'id':'u'}")));
        rig.run("rebuild").succeeded();
        assertThat(rig.rows("user")).containsOnlyKeys("u");

        rig.send("user", Messages.delete("user", 4, "{'id':'u'}"));
        rig.catchUp().succeeded();
        assertThat(rig.rows("user")).isEmpty();
    }
}
