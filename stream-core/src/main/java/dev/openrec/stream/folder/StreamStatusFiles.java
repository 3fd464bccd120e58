package dev.openrec.stream.folder;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.stream.metrics.StreamPause;
import java.util.Optional;

/** The files in which a stream records its last checkpoint and its current pause. Reading them needs no lease. */
public record StreamStatusFiles(DataFolder data) {
    public Optional<StreamCheckpoint> checkpoint() {
        return DataFolder.readDocument(
                checkpointFile(),
                StreamCheckpoint.class,
                StreamCheckpoint.FORMAT,
                "Delete it and start the stream, which goes on from its state's offsets or else from the earliest that Kafka has.");
    }

    public Optional<StreamPause> pause() {
        return DataFolder.readDocument(
                pauseFile(), StreamPause.class, StreamPause.FORMAT, "Delete it: it only says why the stream paused.");
    }

    FileLocation checkpointFile() {
        return data.root().resolve("stream-checkpoint.json");
    }

    FileLocation pauseFile() {
        return data.root().resolve("stream-pause.json");
    }
}
