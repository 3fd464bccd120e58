package dev.openrec.integration.serving;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.TestMessages;
import java.util.List;
import org.junit.jupiter.api.Test;

class HBaseRevivalIT extends StreamTestBase {
    @Test
    void rebuildsDeleteAndReviveARowWhileTheMarkStandsStill() throws Exception {
        rig.useHBase();
        rig.send("user", TestMessages.insert("user", 1, "{'id':'u'}"));
        rig.catchUp().succeeded();

        rig.sandbox.addHistory("user/dt=1/a", List.of(TestMessages.delete("user", 2, "{'id':'u'}")));
        rig.run("rebuild").succeeded();
        assertThat(rig.rows("user")).isEmpty();

        rig.sandbox.addHistory("user/dt=1/b", List.of(TestMessages.insert("user", 3, "{'id':'u'}")));
        rig.run("rebuild").succeeded();
        assertThat(rig.rows("user")).containsOnlyKeys("u");

        rig.send("user", TestMessages.delete("user", 4, "{'id':'u'}"));
        rig.catchUp().succeeded();
        assertThat(rig.rows("user")).isEmpty();
    }
}
