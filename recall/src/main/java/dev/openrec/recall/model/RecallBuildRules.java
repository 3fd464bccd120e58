package dev.openrec.recall.model;

import java.io.Serializable;

/**
 * How similarities and hot items are computed.
 *
 * @param maxItemsPerUser only so many of a user's newest items in a scene count
 * @param shrinkage a similarity that so many users support is halved; 0 leaves the plain cosine
 * @param neighbours how many are kept for each item
 * @param hotItems how many are kept for each scene
 */
public record RecallBuildRules(ActionWeights weights, int maxItemsPerUser, int shrinkage, int neighbours, int hotItems)
        implements Serializable {
    public static final RecallBuildRules DEFAULT = new RecallBuildRules(ActionWeights.DEFAULT, 500, 3, 50, 1000);
}
