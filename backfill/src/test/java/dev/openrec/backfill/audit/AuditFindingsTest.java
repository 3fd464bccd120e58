package dev.openrec.backfill.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.serving.RedisKeyKind;
import java.util.List;
import org.junit.jupiter.api.Test;

class AuditFindingsTest {
    private final AuditFindings total = new AuditFindings();

    @Test
    void mergingTasksCountsEveryKeyButKeepsFewExamples() {
        List<AuditFindings> tasks = List.of(new AuditFindings(), new AuditFindings());
        for (int n = 0; n < 30; n++) {
            tasks.get(n % 2).add(missing("user:{" + n + "}"));
            tasks.get(n % 2).add(AuditFindings.Counter.EXTRA_MEMBERS, 2);
        }

        total.addAll(tasks);

        assertThat(total.faults()).isEqualTo(30);
        assertThat(total.of(AuditFindings.Counter.EXTRA_MEMBERS)).isEqualTo(60);
        assertThat(total.examples()).hasSize(10);
    }

    @Test
    void aRecheckReplacesTheVerdictOnANewerKey() {
        total.count(RedisKeyKind.USERS, KeyVerdict.NEWER);
        total.count(RedisKeyKind.USERS, KeyVerdict.NEWER);
        AuditFindings recheck = new AuditFindings();
        recheck.recheckedAsMatching(RedisKeyKind.USERS, AuditFindings.RecheckReason.NEWER);
        recheck.recheckedAsFault(missing("user:{u}"), AuditFindings.RecheckReason.NEWER);

        total.addAll(List.of(recheck));

        assertThat(total.of(KeyVerdict.NEWER)).isZero();
        assertThat(total.of(KeyVerdict.MATCHING)).isEqualTo(1);
        assertThat(total.of(AuditFindings.Counter.LEFT_TO_STREAM)).isEqualTo(1);
        assertThat(total.leftToDataProcessor()).isZero();
    }

    private static AuditFindings.Example missing(String key) {
        return new AuditFindings.Example(RedisKeyKind.USERS, KeyVerdict.MISSING, key, "");
    }
}
