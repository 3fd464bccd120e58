package dev.openrec.stores.recall;

import dev.openrec.core.recall.Model;
import dev.openrec.core.recall.Neighbours;
import dev.openrec.core.recall.Scored;
import dev.openrec.stores.files.Location;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One run of {@code recall build}, in its folder. */
public record Build(Location folder, BuildManifest manifest) {
    static final String MANIFEST = "manifest.json";
    static final String NEIGHBOURS = "i2i";
    static final String HOT = "hot.parquet";
    static final String LABELS = "items.parquet";

    public String id() {
        return manifest.id();
    }

    /** Gives all of one item's at a time. */
    public void forEachItem(Consumer<List<Neighbours>> items) {
        manifest.rows().forEach((path, rows) -> {
            if (path.startsWith(NEIGHBOURS)) {
                new BuildFile(folder.resolve(path)).readNeighbours(rows, items);
            }
        });
    }

    /** By scene. */
    public Map<String, List<Scored>> hot() {
        return new BuildFile(folder.resolve(HOT)).readHot(manifest.rows().getOrDefault(HOT, 0L));
    }

    public void packInto(Model.Packer packer) {
        forEachItem(byScene -> byScene.forEach(packer::add));
        hot().forEach(packer::addHot);
        new BuildFile(folder.resolve(LABELS)).readLabels(manifest.rows().getOrDefault(LABELS, 0L), packer::addLabels);
    }
}
