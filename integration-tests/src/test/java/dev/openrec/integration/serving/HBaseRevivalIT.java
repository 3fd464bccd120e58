package dev.openrec.integration.serving;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.TestMessages;
import java.util.List;
import org.junit.jupiter.api.Test;

class HBaseRevivalIT extends StreamTestBase {
    @Test
    void rebuildsDeleteAndRestoreARowWhileTheDurableWatermarkIsUnchanged() throws Exception {
        fixture.useHBase();
        fixture.send("user", TestMessages.insert("user", 1, "{'id':'u'}"));
        fixture.catchUp().succeeded();

        fixture.sandbox.addHistory("user/dt=1/a", List.of(TestMessages.delete("user", 2, "{'id':'u'}")));
        fixture.run("rebuild").succeeded();
        assertThat(fixture.rows("user")).isEmpty();

        fixture.sandbox.addHistory("user/dt=1/b", List.of(TestMessages.insert("user", 3, "{'id':'u'}")));
        fixture.run("rebuild").succeeded();
        assertThat(fixture.rows("user")).containsOnlyKeys("u");

        fixture.send("user", TestMessages.delete("user", 4, "{'id':'u'}"));
        fixture.catchUp().succeeded();
        assertThat(fixture.rows("user")).isEmpty();
    }
}
