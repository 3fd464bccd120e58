package dev.openrec.core.feature;

/** The type of a feature or of a table's column. A value is null, or else of the Java type that its constant names. */
public enum ValueType {
    /** A String. */
    TEXT("string"),
    /** A Long. */
    INTEGER("bigint"),
    /** A Double. */
    DOUBLE("double"),
    /** A List of Strings. */
    TEXT_LIST("array<string>"),
    /** A List of Doubles. */
    DOUBLE_LIST("array<double>"),
    /** A Map from String to Double, which iterates from the largest value to the smallest. */
    DOUBLE_MAP("map<string,double>");

    private final String sqlName;

    ValueType(String sqlName) {
        this.sqlName = sqlName;
    }

    /** Returns the type's name in Hive and Spark SQL. */
    public String sqlName() {
        return sqlName;
    }
}
