package dev.openrec.recall.model;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gives each pair of scene and item a consecutive number, sorted by scene and then by item id. */
public final class SceneItemOrdinals implements Serializable {
    private static final long serialVersionUID = 1;

    private final String[] scenes;

    /** The number of each scene's first item, followed by the total number of items. */
    private final int[] starts;

    private final String[] items;

    public SceneItemOrdinals(Map<String, ? extends Set<String>> itemsByScene) {
        scenes = itemsByScene.keySet().stream().sorted().toArray(String[]::new);
        starts = new int[scenes.length + 1];
        List<String> all = new ArrayList<>();
        for (int scene = 0; scene < scenes.length; scene++) {
            requireNonNull(itemsByScene.get(scenes[scene])).stream().sorted().forEach(all::add);
            starts[scene + 1] = all.size();
        }
        items = all.toArray(String[]::new);
    }

    public int size() {
        return items.length;
    }

    /** The item must occur in the scene. */
    int numberOf(String scene, String item) {
        int at = Arrays.binarySearch(scenes, scene);
        return Arrays.binarySearch(items, starts[at], starts[at + 1], item);
    }

    public String item(int number) {
        return items[number];
    }

    String scene(int number) {
        int at = Arrays.binarySearch(starts, number);
        return scenes[at >= 0 ? at : -at - 2];
    }
}
