#include "app/readers/readers.hpp"

extern "C" const ks::LibraryReaders kernelscope_readers{
    ks::readers::open_dicom,      ks::readers::hdf5_arrays,   ks::readers::open_hdf5,
    ks::readers::matlab_5_arrays, ks::readers::open_matlab_5, ks::readers::visit_zip,
    ks::readers::open_zip_entry};
