package dev.openrec.core.recall;

import java.util.List;

/** The items that are most like one in a scene, the closest first. */
public record Neighbours(String item, String scene, List<Scored> similar) {}
