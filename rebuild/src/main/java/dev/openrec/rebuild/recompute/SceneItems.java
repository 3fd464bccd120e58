package dev.openrec.rebuild.recompute;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.rebuild.resolve.LedgerRow;
import java.util.Iterator;

/** The items that history names in a scene: the live ones newest first, then those that have left. */
public record SceneItems(String name, Iterator<Item> items) {
    /** False for an item that has been deleted, or has moved to another scene. */
    public boolean stillHas(Item item) {
        return name.equals(NewItemsRule.sceneOf(item.mutation()));
    }

    /** An item's winning mutation, whichever scene that has. */
    public static final class Item {
        private final LedgerRow row;

        Item(LedgerRow row) {
            this.row = row;
        }

        public Mutation.OfProfile mutation() {
            return (Mutation.OfProfile) row.mutation();
        }

        public Message message() {
            return row.parsed();
        }
    }
}
