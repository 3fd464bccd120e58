package dev.openrec.stream.archive;

import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.DataFolder;
import java.util.Optional;

/** What a stream has said about itself in a data folder. Anyone may read it at any time. */
public record Reports(DataFolder data) {
    public Optional<Checkpoint> checkpoint() {
        return DataFolder.readDocument(
                checkpointFile(),
                Checkpoint.class,
                Checkpoint.FORMAT,
                "Delete it and start the stream, which goes on from its state's offsets or else from the earliest that Kafka has.");
    }

    public Optional<Pause> pause() {
        return DataFolder.readDocument(
                pauseFile(), Pause.class, Pause.FORMAT, "Delete it: it only says why the stream paused.");
    }

    Location checkpointFile() {
        return data.root().resolve("stream-checkpoint.json");
    }

    Location pauseFile() {
        return data.root().resolve("stream-pause.json");
    }
}
