package dev.openrec.stream.folder;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.CatalogActivation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.stream.metrics.StreamOutageStatus;
import java.util.Optional;

/** The files in which a stream records its last checkpoint, its pause and its catalog. Reading them needs no lease. */
public record StreamStatusFiles(DataFolder data) {
    public Optional<StreamOffsetCheckpoint> checkpoint() {
        return DataFolder.readDocument(
                checkpointFile(),
                StreamOffsetCheckpoint.class,
                StreamOffsetCheckpoint.FORMAT,
                "Delete it and start the stream, which goes on from its state's offsets or else from the earliest that Kafka has.");
    }

    public Optional<StreamOutageStatus> pause() {
        return DataFolder.readDocument(
                pauseFile(),
                StreamOutageStatus.class,
                StreamOutageStatus.FORMAT,
                "Delete it: it only says why the stream paused.");
    }

    /** Returns the catalog that a stream served last, with the last activation for which it began a full republish. */
    public Optional<CatalogActivation> servedActivation() {
        return DataFolder.readDocument(
                catalogFile(),
                CatalogActivation.class,
                CatalogActivation.FORMAT,
                "Delete it and start the stream, which then serves the catalog in use.");
    }

    FileLocation catalogFile() {
        return data.root().resolve("stream-catalog.json");
    }

    FileLocation checkpointFile() {
        return data.root().resolve("stream-checkpoint.json");
    }

    FileLocation pauseFile() {
        return data.root().resolve("stream-pause.json");
    }
}
