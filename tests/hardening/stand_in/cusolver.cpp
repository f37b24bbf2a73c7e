// It has no routines, so their work goes to the CPU. It keeps the search from finding a real
// cuSOLVER, which would call the stand-in driver.
