package dev.openrec.stream.archive;

import dev.openrec.stores.files.Location;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.stores.folder.DataFolder;
import java.util.Optional;

/** What a stream has said about itself in a data folder. Anyone may read it at any time. */
public record Reports(DataFolder data) {
    public Optional<Checkpoint> checkpoint() {
        return StoredJson.find(checkpointFile(), Checkpoint.class, Checkpoint.FORMAT);
    }

    public Optional<Pause> pause() {
        return StoredJson.find(pauseFile(), Pause.class, Pause.FORMAT);
    }

    Location checkpointFile() {
        return data.root().resolve("stream-checkpoint.json");
    }

    Location pauseFile() {
        return data.root().resolve("stream-pause.json");
    }
}
