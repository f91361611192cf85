package io.github.inlay.spark;

import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/** An Arrow struct, list or map over children that may have been converted. */
final class NestedVector extends ColumnVector {
  private final FieldVector vector;
  private final ColumnVector[] children;

  NestedVector(FieldVector vector, DataType type, ColumnVector... children) {
    super(type);
    this.vector = vector;
    this.children = children;
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children[ordinal];
  }

  @Override
  public ColumnarArray getArray(int row) {
    return isNullAt(row) ? null : new ColumnarArray(children[0], start(row), length(row));
  }

  @Override
  public ColumnarMap getMap(int row) {
    return isNullAt(row) ? null : new ColumnarMap(children[0], children[1], start(row), length(row));
  }

  private int start(int row) {
    return ((ListVector) vector).getElementStartIndex(row);
  }

  private int length(int row) {
    return ((ListVector) vector).getElementEndIndex(row) - start(row);
  }

  @Override
  public boolean isNullAt(int row) {
    return vector.isNull(row);
  }

  @Override
  public int numNulls() {
    return vector.getNullCount();
  }

  @Override
  public boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public void close() {} // the stream's reader owns the memory

  private <T> T noScalar() {
    throw new UnsupportedOperationException(type.catalogString() + " is not a scalar");
  }

  @Override public boolean getBoolean(int row) { return noScalar(); }
  @Override public byte getByte(int row) { return noScalar(); }
  @Override public short getShort(int row) { return noScalar(); }
  @Override public int getInt(int row) { return noScalar(); }
  @Override public long getLong(int row) { return noScalar(); }
  @Override public float getFloat(int row) { return noScalar(); }
  @Override public double getDouble(int row) { return noScalar(); }
  @Override public UTF8String getUTF8String(int row) { return noScalar(); }
  @Override public byte[] getBinary(int row) { return noScalar(); }
  @Override public Decimal getDecimal(int row, int precision, int scale) { return noScalar(); }
}
