package dev.openrec.flink;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.junit.jupiter.api.Test;

class SavepointClassNamesTest {
    /** Flink loads this class by name when it restores a map state. Savepoints name no other class of openrec. */
    @Test
    void theMapKeySerializersSnapshotKeepsItsReleasedName() throws ClassNotFoundException {
        assertThat(Class.forName("dev.openrec.flink.serve.OrderedBytes$Snapshot"))
                .isAssignableTo(TypeSerializerSnapshot.class);
    }
}
