package dev.openrec.recall.model;

import java.util.List;

/** The items that are most like one in a scene, the closest first. */
public record SimilarItems(String item, String scene, List<ScoredItem> similar) {}
